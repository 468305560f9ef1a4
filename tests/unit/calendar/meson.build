programs = ['conformance', 'forms']
support = files('support.c')

programs = ['conformance']
support = files('support.c')

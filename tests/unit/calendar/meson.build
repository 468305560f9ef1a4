programs = ['conformance', 'daylight', 'every_zone', 'forms', 'mistakes', 'moment', 'timetable',
            'zones']
support = files('support.c')

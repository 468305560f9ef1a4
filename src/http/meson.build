cli_sources += files('admission.c', 'answer.c', 'clients.c', 'exchange.c', 'input.c', 'lanes.c',
                     'listener.c', 'pages.c', 'reply.c', 'routes.c', 'server.c', 'streams.c',
                     'tls.c')

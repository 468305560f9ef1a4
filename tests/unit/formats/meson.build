programs = []
programs += ['crontab', 'quartz_xml', 'systemd_timer']

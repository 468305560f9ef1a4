programs += ['crontab', 'quartz_xml', 'systemd_timer']
programs += ['job_count', 'job_file', 'job_file_errors', 'yaml_writer']

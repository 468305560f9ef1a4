core_sources += files('job_file.c', 'job_file_definition.c', 'job_set.c', 'job_set_builder.c',
  'yaml_advice.c', 'yaml_reader.c', 'yaml_value.c', 'yaml_writer.c')
core_sources += files('conversion.c',
  'crontab.c', 'crontab_comment.c', 'crontab_line.c', 'crontab_lint.c', 'crontab_mail.c',
  'crontab_name.c',
  'quartz_element.c', 'quartz_trigger.c', 'quartz_xml.c',
  'systemd_exec.c', 'systemd_service.c', 'systemd_timer.c', 'systemd_unit.c', 'systemd_value.c')

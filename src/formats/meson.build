core_sources += files('job_file.c', 'job_file_definition.c', 'job_set.c', 'job_set_builder.c',
  'yaml_advice.c', 'yaml_reader.c', 'yaml_value.c', 'yaml_writer.c')

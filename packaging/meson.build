# What is installed beside the programs and the library.
data_folder = get_option('prefix') / get_option('datadir')
doc_folder = data_folder / 'doc/duly'
folders = {
  'bindir': get_option('prefix') / get_option('bindir'),
  'datadir': data_folder,
  'settings': settings_folder,
}

generated = []
foreach name, how : {
  'duly.1': [['man', 'commands'], get_option('mandir') / 'man1'],
  'duly-jobs.5': [['man', 'jobs'], get_option('mandir') / 'man5'],
  'jobs.schema.json': [['schema'], data_folder / 'duly'],
}
  generated += custom_target(name, output: name, command: [duly, how[0]], capture: true,
    env: {'DULY_ENV_FILE': ''}, install: true, install_dir: how[1])
endforeach
alias_target('installable', duly, launcher, libduly_shared, libduly_static, generated)

install_data('completions/duly.bash', rename: 'duly',
  install_dir: data_folder / 'bash-completion/completions')
install_data('completions/_duly', install_dir: data_folder / 'zsh/site-functions')
install_data('completions/duly.fish', install_dir: data_folder / 'fish/vendor_completions.d')

configure_file(input: 'duly.service.in', output: 'duly.service', configuration: folders,
  install_dir: 'lib/systemd/system')
meson.add_install_script('install-settings', settings_folder, files('environment'),
  configure_file(input: 'jobs.yaml.in', output: 'jobs.yaml', configuration: folders))

install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: doc_folder)
install_subdir('../docs', install_dir: doc_folder)
install_subdir('../examples', install_dir: doc_folder)

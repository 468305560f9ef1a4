# One GLib test program for each name in a folder's `programs`, built as test-FOLDER-NAME.
# A folder's `support` sources are linked into each of its programs.
foreach folder : ['base', 'calendar', 'model', 'formats', 'launcher', 'store', 'engine', 'kinds',
                  'service']
  programs = []
  support = []
  subdir(folder)
  foreach name : programs
    executable('test-@0@-@1@'.format(folder, name), folder / name + '.c', support,
      include_directories: include_directories('.'), dependencies: core)
  endforeach
endforeach

shared_module('crash-points', '../e2e/crash_points.c', c_args: '-fno-sanitize=all')

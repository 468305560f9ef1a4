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

# These see the library as an application does, and also run under ThreadSanitizer.
foreach name : ['calendar', 'handlers', 'host', 'modes', 'values']
  executable('test-lib-' + name, 'lib' / name + '.c', 'lib/app.c', 'lib/glib_locks.c',
    dependencies: [libduly, libraries], export_dynamic: true)
endforeach

shared_module('crash-points', '../e2e/crash_points.c', c_args: '-fno-sanitize=all')

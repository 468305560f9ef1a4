project('duly', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  '-DDULY_VERSION="@0@"'.format(meson.project_version()),
  '-DDULY_LIBEXEC_DIR="@0@"'.format(get_option('prefix') / get_option('libexecdir')),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat-security', '-Wvla',
  '-Wno-missing-field-initializers', '-fstack-protector-strong',
  language: 'c')

source_root = include_directories('src')
libraries = [
  dependency('glib-2.0', version: '>= 2.72', include_type: 'system'),
  dependency('jansson'),
  dependency('libevent_core'),
  dependency('sqlite3', version: '>= 3.37'),
  dependency('yaml-0.1'),
  dependency('zlib'),
  dependency('threads'),
  cc.find_library('csv', has_headers: 'csv.h'),
  cc.find_library('dl'),
]
# Loaded on first use (base/library.h), so only their headers are needed here.
foreach name : ['libxml-2.0', 'libsodium', 'libcurl', 'libssl', 'libpq', 'libmariadb']
  libraries += dependency(name, include_type: 'system').partial_dependency(
    compile_args: true, includes: true)
endforeach

core_sources = []
launcher_sources = []
library_sources = []
cli_sources = []
foreach layer : ['base', 'calendar', 'model', 'formats', 'store', 'engine', 'launcher', 'notify',
                 'kinds', 'service', 'lib', 'http', 'cli']
  subdir('src' / layer)
endforeach
subdir('web')

core_archive = static_library('duly-core', core_sources, include_directories: source_root,
  dependencies: libraries, gnu_symbol_visibility: 'hidden', pic: true)
core = declare_dependency(
  link_with: core_archive,
  include_directories: source_root,
  dependencies: libraries)

settings_folder = get_option('prefix') / get_option('sysconfdir') / 'duly'
duly = executable('duly', cli_sources, dependencies: [core, dependency('libevent_extra')],
  c_args: '-DDULY_SETTINGS_DIR="@0@"'.format(settings_folder), install: true)

# Bound at start, so that no supervisor resolves the same symbols again after its fork.
launcher = executable('duly-launcher', launcher_sources,
  include_directories: source_root, link_args: '-Wl,-z,now',
  install: true, install_dir: get_option('libexecdir'))

public_headers = include_directories('include')
library_archive = static_library('duly-lib', library_sources,
  include_directories: [source_root, public_headers], dependencies: libraries,
  gnu_symbol_visibility: 'hidden', pic: true)
sealing = []
if get_option('b_lto')
  sealing = ['-flto=auto', '-fPIC', cc.get_supported_link_arguments('-flinker-output=nolto-rel')]
endif
sealed = custom_target('libduly.o', output: 'libduly.o', input: [library_archive, core_archive],
  command: [find_program('scripts/seal-library'), '@OUTPUT@', find_program('objcopy'), '@INPUT@',
            cc.cmd_array(), sealing])

# Its hooks for fork and exit must outlast a dlclose.
libduly_shared = shared_library('duly', sealed, dependencies: libraries,
  version: '0.1.0', soversion: 0, link_args: '-Wl,-z,nodelete', install: true)
libduly_static = static_library('duly', sealed, install: true)
libduly = declare_dependency(link_with: libduly_shared, include_directories: public_headers,
  dependencies: dependency('threads'))
install_headers('include/duly.h')
import('pkgconfig').generate(name: 'duly', description: 'A job scheduler inside an application',
  libraries: ['-L${libdir}', '-lduly'], libraries_private: ['-lcsv', '-ldl', '-pthread'],
  requires_private: ['glib-2.0', 'jansson', 'libevent_core', 'sqlite3', 'yaml-0.1', 'zlib'])

subdir('packaging')

if get_option('tests')
  subdir('tests/unit')
  subdir('tests/fuzz')
  subdir('bench')
  executable('example-shop-server', 'examples/server/server.c', dependencies: libduly)
endif

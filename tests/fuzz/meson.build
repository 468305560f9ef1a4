fuzz_targets = files('calendar.c', 'formats.c', 'import.c', 'report.c', 'targets.c', 'template.c')

# The main of libFuzzer is compiled in every build, and linked only in that of scripts/fuzz.
fuzz_archive = static_library('fuzz-targets', fuzz_targets, 'libfuzzer.c', dependencies: core)
executable('test-fuzz-replay', 'replay.c', link_with: fuzz_archive, dependencies: core)
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzzer', link_whole: fuzz_archive, link_args: '-fsanitize=fuzzer', dependencies: core)
endif

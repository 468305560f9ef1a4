"""A disk that takes as long to flush as a real one, and counts its flushes."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from harness import POSTGRES_SETTINGS, postgres, postgres_server


class Disk:
    def __init__(self, tally=None, environment=None):
        self.tally = tally
        self.environment = environment or {}

    def flushes(self):
        return self.tally.stat().st_size if self.tally else 0

    @contextlib.contextmanager
    def postgres(self):
        if not self.environment:
            yield postgres()
            return
        with contextlib.closing(postgres_server.Server(POSTGRES_SETTINGS)) as server:
            server.stop()
            server.options["env"] |= self.environment
            server.start()
            yield server


@contextlib.contextmanager
def slow_disk(build_dir, flush_ms):
    """Holds for the processes that have its `environment`. With 0, it is the machine's own disk."""
    if not flush_ms:
        yield Disk()
        return
    # The database server runs as another user, who may not be able to reach the build.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        tally = folder / "flushes"
        tally.touch()
        tally.chmod(0o666)
        library = shutil.copy(Path(build_dir) / "bench/bench-slow-disk.so", folder)
        yield Disk(tally, {"LD_PRELOAD": library, "FLUSH_DELAY_US": str(1000 * flush_ms),
                           "FLUSH_TALLY": str(tally), "ASAN_OPTIONS": "verify_asan_link_order=0"})

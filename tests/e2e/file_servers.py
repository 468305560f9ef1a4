"""Real FTP and SFTP servers on loopback. Each has a `folder`, and remote(name) gives what a job
writes to reach a file in it."""

import functools
import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from pyftpdlib import authorizers, handlers, ioloop, servers

from harness import wait_for
from http_mock import make_certificate
from postgres_server import PASSWORD, USER, Daemon, program

ALL_RIGHTS = "elradfmw"


class TlsDataChannel(handlers.TLS_DTPHandler):
    """libcurl 7.88 starts its handshake before it asks for a transfer, at which pyftpdlib would
    hang up. This leaves it unread until then."""

    def readable(self):
        return (self.receive or self._initialized) and super().readable()


class FtpServer:
    """With a `certificate`, one file that also holds its key, it insists on TLS: after AUTH TLS, or
    if `is_implicit` from the start."""

    def __init__(self, folder, rights=ALL_RIGHTS, certificate=None, is_implicit=False):
        self.folder = folder
        folder.mkdir()
        self.certificate = certificate
        self.scheme = "ftps" if is_implicit else "ftpes" if certificate else "ftp"
        self.commands = commands = []

        class Handler(handlers.TLS_FTPHandler if certificate else handlers.FTPHandler):
            authorizer = authorizers.DummyAuthorizer()
            dtp_handler = TlsDataChannel if certificate else handlers.DTPHandler
            auth_failed_timeout = 0
            certfile = str(certificate)
            tls_control_required = tls_data_required = True

            def pre_process_command(self, line, *words):
                commands.append(line)
                super().pre_process_command(line, *words)

            def handle(self):
                self.secure_connection(self.ssl_context) if is_implicit else super().handle()

            def handle_ssl_established(self):
                if is_implicit:
                    super().handle()

        Handler.authorizer.add_user(USER, PASSWORD, str(folder), perm=rights)
        self.handler = Handler
        self.server = servers.FTPServer(("127.0.0.1", 0), Handler, ioloop=ioloop.IOLoop())
        self.port = self.server.address[1]
        self.closing = False
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self):
        while not self.closing:
            self.server.ioloop.loop(timeout=0.02, blocking=False)
        self.server.close_all()

    def remote(self, name):
        trust = {"ca_file": str(self.certificate)} if self.certificate else {}
        return {"url": f"{self.scheme}://{USER}@127.0.0.1:{self.port}/{name}",
                "password": PASSWORD} | trust

    def close(self):
        self.closing = True
        self.thread.join()


class SshServer(Daemon):
    """OpenSSH without privileges, with one made-up account that logs in by key or password."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        super().__init__()
        self.user = "feeds"
        uid, gid = self.options.get("user", os.getuid()), self.options.get("group", os.getgid())
        hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True).strip()
        self.write("passwd", f"{self.user}:{hashed}:{uid}:{gid}::{self.folder}:/bin/sh\n")
        self.write("group", f"{self.user}:x:{gid}:\n")
        self.options["env"].update(LD_PRELOAD="libnss_wrapper.so",
                                   NSS_WRAPPER_PASSWD=str(self.folder / "passwd"),
                                   NSS_WRAPPER_GROUP=str(self.folder / "group"))
        for name, passphrase in ("host", ""), ("client", PASSWORD), ("stranger", ""):
            self.keygen("-t", "ed25519", "-a", "1", "-N", passphrase, "-f", name)
        self.keygen("-t", "rsa", "-b", "2048", "-N", "", "-f", "rsa")
        self.keygen("-t", "ecdsa", "-N", "", "-f", "ecdsa")
        self.write("config", "\n".join([
            f"ListenAddress 127.0.0.1:{self.port}", f"HostKey {self.folder}/host",
            f"HostKey {self.folder}/rsa", f"HostKey {self.folder}/ecdsa",
            f"AuthorizedKeysFile {self.folder}/client.pub {self.folder}/rsa.pub", "StrictModes no",
            "PidFile none", "KbdInteractiveAuthentication no", "DisableForwarding yes",
            "Subsystem sftp internal-sftp", "ForceCommand internal-sftp", ""]))
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig=TERM", program("sshd"), "-D", "-e", "-f",
                 self.folder / "config"], stdout=log, stderr=log, **self.options)
        wait_for(self.is_up)

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def keygen(self, *arguments):
        return subprocess.run(["ssh-keygen", *arguments], check=True, capture_output=True,
                              text=True, **self.options).stdout

    def fingerprint(self, key):
        return self.keygen("-l", "-f", key + ".pub").split()[1]

    def known_hosts(self, key):
        """Returns the path of a file that lists `key` as this server's."""
        self.write(f"known-{key}",
                   f"[127.0.0.1]:{self.port} {(self.folder / f'{key}.pub').read_text()}")
        return str(self.folder / f"known-{key}")


@functools.cache
def ssh_server():
    return SshServer()


class SftpServer:
    """A fresh folder on the one SSH server."""

    def __init__(self):
        self.ssh = ssh_server()
        made = subprocess.run(["mktemp", "-d", "-p", self.ssh.folder], check=True, text=True,
                              capture_output=True, **self.ssh.options)
        self.folder = Path(made.stdout.strip())

    def remote(self, name):
        return {"url": f"sftp://127.0.0.1:{self.ssh.port}{self.folder}/{name}",
                "user": self.ssh.user, "key_file": str(self.ssh.folder / "client"),
                "password": PASSWORD, "known_hosts": self.ssh.known_hosts("host")}

    def close(self):
        pass


def new_file_server(scheme, folder):
    if scheme == "sftp":
        return SftpServer()
    certificate = make_certificate(folder / "server.pem") if scheme != "ftp" else None
    return FtpServer(folder / "ftp", certificate=certificate, is_implicit=scheme == "ftps")


def only(*schemes):
    """Marks a test that wants the fixture `file_server` for these alone."""
    return pytest.mark.parametrize("file_server", schemes, indirect=True)

"""A real SMTP server on loopback, which keeps what it is sent."""

import asyncio
import email
import email.policy
import socket
import threading

from aiosmtpd.smtp import SMTP, AuthResult

from harness import wait_for


def parse(raw):
    """Fails unless the message is well formed."""
    assert raw.isascii() and all(len(line) <= 998 for line in raw.splitlines())
    message = email.message_from_bytes(raw.replace(b"\r\n", b"\n"), policy=email.policy.strict)
    for part in message.walk():
        assert not any(value.defects for value in part.values()), part.items()
    return message


def text_of(message):
    return message.get_body(("plain",)).get_content()


class MailServer:
    """`replies` has the answers to RCPT for some addresses, and `reply` is the one to a message.

    While `stalls(address)` is true, a message is kept but its sender gets no answer.
    """

    def __init__(self, tls=None, starttls=None, login=None):
        self.envelopes = []
        self.replies = {}
        self.reply = "250 OK"
        self.stalls = lambda address: False
        self.connections = 0
        self.greetings = []
        self.most_per_connection = None
        self.login = login
        self.starttls = starttls
        listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{listener.getsockname()[1]}"
        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(
            self.loop.create_server(self.session, sock=listener, ssl=tls))
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def session(self):
        self.connections += 1
        return SMTP(self, hostname="localhost", loop=self.loop, tls_context=self.starttls,
                    require_starttls=bool(self.starttls), authenticator=self.authenticate,
                    auth_required=bool(self.login), auth_require_tls=bool(self.starttls))

    def authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login.decode(), given.password.decode()) == self.login,
                          handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.greetings.append(session.host_name)
        session.count = getattr(session, "count", 0) + 1
        if self.most_per_connection is not None and session.count > self.most_per_connection:
            return "421 Too many messages in this connection"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        reply = self.reply
        if reply.startswith("250"):
            self.envelopes.append(envelope)
        while self.stalls(envelope.rcpt_tos[0]):
            await asyncio.sleep(0.02)
        return reply

    def use_for(self, duly):
        duly("config", "set", "mail.url", f"smtp://{self.address}")
        duly("config", "set", "mail.from", "Duly <duly@example.org>")

    @property
    def messages(self):
        return [parse(envelope.content) for envelope in self.envelopes]

    @property
    def subjects(self):
        return [message["Subject"] for message in self.messages]

    @property
    def recipients(self):
        return [address for envelope in self.envelopes for address in envelope.rcpt_tos]

    def wait_for(self, count):
        wait_for(lambda: len(self.envelopes) >= count)
        return self.messages

    def close(self):
        self.stalls = lambda address: False
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.server.close()

"""A proxy that treats PostgreSQL's clients as PgBouncer does in transaction mode.

Outside a transaction, a client's next message may reach another session. To the same effect, this
proxy resets the one session each time that it is idle.
"""

import socket
import struct
import threading
from contextlib import contextmanager, suppress

IDLE = b"Z\0\0\0\x05I"
RESET = b"Q\0\0\0\x10DISCARD ALL\0"


@contextmanager
def pooler(server_path):
    """Yields the port on 127.0.0.1 that leads to the server's Unix socket."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        _in_background(_accept, listener, server_path)
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


def _in_background(function, *arguments):
    def run():
        with suppress(OSError, struct.error):  # The other end has closed.
            function(*arguments)

    threading.Thread(target=run, daemon=True).start()


def _accept(listener, server_path):
    while True:
        client, _ = listener.accept()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = socket.socket(socket.AF_UNIX)
        server.connect(server_path)
        _in_background(_ask, client, server)
        _in_background(_answer, server, client)


def _ask(client, server):
    while data := client.recv(65536):
        server.sendall(data)
    server.shutdown(socket.SHUT_RDWR)


def _answer(server, client):
    with server, client, server.makefile("rb") as replies:

        def read():
            head = replies.read(5)
            return head + replies.read(struct.unpack(">xi", head)[0] - 4)

        while message := read():
            if message == IDLE:
                server.sendall(RESET)
                while read() != IDLE:
                    pass
            elif message.startswith(b"K"):
                # A pooler makes up the process id and the key with which a client cancels.
                message = message[:5] + bytes(len(message) - 5)
            client.sendall(message)

"""A proxy on loopback that speaks HTTP or SOCKS 5, and connects to 127.0.0.1 whatever is asked."""

import socket
from contextlib import suppress
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

# Stands for another machine. The mocks listen on 127.0.0.1, so only this proxy leads to them.
ELSEWHERE = "127.0.0.2"


class MockProxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, scheme="http"):
        super().__init__(("127.0.0.1", 0), _Http if scheme == "http" else _Socks)
        self.place = f"127.0.0.1:{self.server_address[1]}"
        self.hosts = set()  # those that it was asked for
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def relay(self, host, port, edit=lambda sent: sent):
        self.server.hosts.add(host)
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as service:
            while True:
                [source, *_], _, _ = select([self.request, service], [], [])
                if not (sent := source.recv(1 << 16)):
                    return
                if source is service:
                    self.request.sendall(sent)
                else:
                    service.sendall(edit(sent))


class _Http(_Relay):
    def handle(self):
        start = self.request.recv(4096, socket.MSG_PEEK)
        if not start[:1].isalpha():
            return self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        url = urlsplit(start.split()[1].decode())
        origin = f" http://{url.netloc}/".encode()
        return self.relay(url.hostname, url.port, lambda sent: sent.replace(origin, b" /", 1))


class _Socks(_Relay):
    def handle(self):
        self.request.recv(64)
        self.request.sendall(b"\5\0")  # no password is needed
        asked = self.request.recv(64)
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        self.relay(socket.inet_ntoa(asked[4:8]), int.from_bytes(asked[8:10]))

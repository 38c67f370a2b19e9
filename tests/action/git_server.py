"""Serves a folder of private repositories over git's HTTP protocol, on loopback."""

import base64
import os
import subprocess
from http.server import BaseHTTPRequestHandler

from tests.fake_github import TOKEN
from tests.git_files import http_backend
from tests.loopback import LoopbackServer


class GitServer(LoopbackServer):
    def __init__(self, root):
        super().__init__(_Handler)
        self.root = root
        self.tokens = {}  # by slug; TOKEN opens the rest
        self.fetches = 0


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        path, _, query = self.path.partition("?")
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.server.tokens.get("/".join(path.split("/")[1:3]), TOKEN)
        if (
            self.headers.get("Authorization")
            != "basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()
        ):
            self.send_error(403)
            return
        self.server.fetches += self.command == "GET"
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_CONFIG_PARAMETERS": "'uploadpack.allowFilter=true'",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
        }
        reply = subprocess.run(http_backend(), input=sent, env=os.environ | request, capture_output=True).stdout
        self.wfile.write(b"HTTP/1.0 %b\r\n%b" % (reply[8:11] if reply.startswith(b"Status: ") else b"200", reply))

    do_GET = do_POST = serve

    def log_message(self, *_):
        pass

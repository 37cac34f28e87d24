"""Run a client beside a proxy of its own, and stand in for it: its signals, stops and status.

All three processes share a process group and the terminal, as the client would have had them."""

from __future__ import annotations

import os
import resource
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from shellwrap.clients.proxied.route import Launch
from shellwrap.engine.execute import replace_with
from shellwrap.errors import OWN_ERROR
from shellwrap.proxy.ports import Ports
from shellwrap.runner.signals import ENDING
from shellwrap.runner.terminal import has_controlling_terminal, write_stderr

STOPPING = (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)
PASSED_ON = (*ENDING, *STOPPING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH, signal.SIGALRM)
ECHO_SECONDS = 0.2  # for the proxy to report a signal that it got too
CLOSING_SECONDS = 10
MAX_RESTARTS = 5  # in a minute
AUTHORITIES = "SSL_CERT_FILE"
NETWORK = ("_PROXY", "_CA_CERTS", "_CA_BUNDLE", AUTHORITIES, "SSL_CERT_DIR")
CERTIFICATES = "CLAUDE_CODE_CLIENT_"


def wrap(launch: Launch, ports: Ports) -> int:
    """Returns the client's exit status, or dies of the signal that it died of."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (*PASSED_ON, signal.SIGCHLD))
    client = fork(lambda: become_client(launch, mask))
    signals = catch(*PASSED_ON, signal.SIGCHLD)
    proxy = Proxy(launch, ports, client)
    status = wait_for(client, proxy, signals)
    write_stderr(proxy.finish())
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        raise_default(-status)
    return status


def become_client(launch: Launch, mask: set[int]) -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    for descriptor in launch.descriptors:
        os.set_inheritable(descriptor, True)
    os.environ.update(launch.variables)
    return replace_with(launch.argv)


def wait_for(client: int, proxy: Proxy, signals: socket.socket) -> int:
    while True:
        pid, status = os.waitpid(client, os.WNOHANG | os.WUNTRACED)
        if pid and os.WIFSTOPPED(status):
            # With no terminal, whoever sent it a SIGSTOP would not know to continue us.
            if os.WSTOPSIG(status) != signal.SIGSTOP or has_controlling_terminal():
                raise_default(os.WSTOPSIG(status))  # the shell now sees its job stopped
                os.kill(client, signal.SIGCONT)
        elif pid:
            return os.waitstatus_to_exitcode(status)
        else:
            proxy.revive()
            for number in for_us_alone(signals, proxy.echoes if proxy.pid else None):
                os.kill(client, number)


def for_us_alone(signals: socket.socket, echoes: socket.socket | None) -> list[int]:
    """Waits for signals. One that the proxy gets too was sent to the whole group, by the terminal
    or a program, so the client has it already."""
    heard: dict[socket.socket | None, set[int]] = {signals: set(), echoes: set()}
    patience = None
    while ready := select.select([*filter(None, heard)], [], [], patience)[0]:
        arrived = {channel: channel.recv(64) for channel in ready}
        for channel, numbers in arrived.items():
            heard[channel] |= {*numbers} - {signal.SIGCHLD}
        if heard[signals] == heard[echoes] or not all(arrived.values()):
            break
        patience = ECHO_SECONDS
    return sorted(heard[signals] - heard[echoes])


class Proxy:
    """The proxy's process. We hold its ports, so no request is refused while it starts anew."""

    def __init__(self, launch: Launch, ports: Ports, client: int) -> None:
        self.launch = launch
        self.ports = ports
        self.client = client
        self.deaths: list[float] = []
        self.start()

    def start(self) -> None:
        self.line, their_line = socket.socketpair()
        self.echoes, their_echoes = socket.socketpair()
        with their_line, their_echoes:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, PASSED_ON)
            self.pid = fork(lambda: self.become(their_line, their_echoes))
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def become(self, line: socket.socket, echoes: socket.socket) -> int:
        self.line.close()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        report_signals(echoes, PASSED_ON)
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):  # the screen is the client's
            os.dup2(nothing, stream)
        for name, value in self.launch.network.items():
            if name.upper().endswith(NETWORK) or name.startswith(CERTIFICATES):
                os.environ[name] = value
        said: list[str] = []
        try:
            said.insert(0, serve(self.ports, line, said.append, self.launch))
        except Exception as error:  # kept for the closing line, in case it never recovers
            line.sendall(f"shellwrap: the proxy failed: {error!a}\n".encode())
            return OWN_ERROR
        if line.recv(1):
            line.sendall(f"shellwrap: {' '.join(said)}\n".encode(errors="replace"))
        else:  # `wrap` was killed outright, which was meant for the client
            os.kill(self.client, signal.SIGKILL)
        return 0

    def revive(self) -> None:
        if not self.pid or not os.waitpid(self.pid, os.WNOHANG)[0]:
            return
        self.pid = 0
        self.deaths = [at for at in self.deaths if at > time.monotonic() - 60] + [time.monotonic()]
        if len(self.deaths) <= MAX_RESTARTS:
            self.start()
        else:  # a refused connection tells the client more than silence
            for listener in self.ports.sockets.values():
                listener.close()

    def finish(self) -> bytes:
        """Ends it, and returns the closing line."""
        self.line.settimeout(CLOSING_SECONDS)
        said = b""
        with suppress(OSError):
            self.line.sendall(b".")
        with suppress(OSError), self.line.makefile("rb") as lines:
            said = lines.readline()
        if self.pid:
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        return said or b"shellwrap: the proxy ended early. See `shellwrap stats` for the savings.\n"


def serve(ports: Ports, until: socket.socket, show: Callable[[str], None], launch: Launch) -> str:
    """Be the proxy, until there is something to read. Returns a line on what was saved."""
    # As it loads, aiohttp would twice parse every certificate, for contexts that we don't use.
    given = os.environ.get(AUTHORITIES)
    os.environ[AUTHORITIES] = os.devnull
    from shellwrap.proxy import conversations, server  # noqa: PLC0415 - aiohttp

    del os.environ[AUTHORITIES]
    os.environ.update({AUTHORITIES: given} if given else {})
    return server.serve(ports, until.fileno(), conversations.Conversations(show, launch))


def fork(work: Callable[[], int]) -> int:
    if pid := os.fork():
        return pid
    status = OWN_ERROR
    try:
        status = work()
    finally:
        os._exit(status)


def catch(*numbers: int) -> socket.socket:
    """These signals arrive as bytes on the socket."""
    ours, theirs = socket.socketpair()
    report_signals(theirs, numbers)
    return ours


def report_signals(channel: socket.socket, numbers: tuple[int, ...]) -> None:
    """Python writes each number at once, even while it is busy."""
    channel.setblocking(False)
    signal.set_wakeup_fd(channel.detach(), warn_on_full_buffer=False)
    for number in numbers:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, numbers)


def raise_default(number: int) -> None:
    """Stop or die as the client did: a calling shell tells that from an exit."""
    is_catchable = number not in (signal.SIGKILL, signal.SIGSTOP)
    handler = signal.signal(number, signal.SIG_DFL) if is_catchable else None
    signal.raise_signal(number)
    if is_catchable:
        signal.signal(number, handler)

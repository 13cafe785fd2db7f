"""With FAULT="KIND N TEXT", a stage suffers a real fault as it opens its Nth file to write whose path holds TEXT.

It also notes every connection that leaves the machine.
"""

import os
import resource
import signal
import sys

kind, countdown, text = os.environ.get("FAULT", "none 0 -").split()
countdown = int(countdown)


def strike():
    if kind in ("kill", "interrupt"):
        os.kill(os.getpid(), signal.SIGKILL if kind == "kill" else signal.SIGINT)
        return
    # A write stops after so many bytes: with an error as on a full disk, or with death in the middle of it.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN if kind == "full" else signal.SIG_DFL)


def watch(event, arguments):
    global countdown
    if event == "open" and "w" in str(arguments[1]) and text in str(arguments[0]) and "stages" in sys.argv[0]:
        countdown -= 1
        if countdown == 0:
            strike()
    if event in ("socket.getaddrinfo", "socket.connect") and "127.0.0.1" not in str(arguments):
        with open(os.environ["CONNECTIONS"], "a") as notes:  # noqa: PTH123
            print(event, arguments, file=notes)


sys.addaudithook(watch)

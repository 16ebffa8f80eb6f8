"""Drops a file on an X window as a file manager would, by the XDND protocol."""

import ctypes
import struct
import time
from ctypes import c_ulong, c_void_p

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
EVENT_HEAD, EVENT_SIZE, XDND_VERSION = "iLiP", 192, 5


def drop(display_name, target, path):
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = c_void_p
    display = c_void_p(xlib.XOpenDisplay(display_name.encode()))

    def call(name, *values):
        function = getattr(xlib, name)
        function.restype = c_ulong
        return function(display, *(c_ulong(v) if isinstance(v, int) else v for v in values))

    def atom(name):
        return call("XInternAtom", name.encode(), False)

    def send(kind, layout, *fields):
        event = struct.pack(EVENT_HEAD + layout, kind, 0, 0, 0, *fields)
        call("XSendEvent", target, False, 0, event.ljust(EVENT_SIZE, b"\0"))

    def receive(kind):
        event, deadline = ctypes.create_string_buffer(EVENT_SIZE), time.monotonic() + 60
        while not call("XCheckTypedEvent", kind, event) & 1:
            assert time.monotonic() < deadline, "the window does not answer"
            time.sleep(0.01)
        return event

    source = call("XCreateSimpleWindow", call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)
    selection, uri_list = atom("XdndSelection"), atom("text/uri-list")
    call("XSetSelectionOwner", selection, source, 0)
    for message, data in ("XdndEnter", (XDND_VERSION << 24, uri_list)), ("XdndDrop", (0, 0)):
        send(CLIENT_MESSAGE, "LLi5l", target, atom(message), 32, source, *data, 0, 0)

    *_, wanted_property, moment = struct.unpack_from(EVENT_HEAD + "6L", receive(SELECTION_REQUEST))
    text = path.resolve().as_uri().encode() + b"\r\n"
    call("XChangeProperty", target, wanted_property, uri_list, 8, 0, text, len(text))
    send(SELECTION_NOTIFY, "5L", target, selection, uri_list, wanted_property, moment)
    receive(CLIENT_MESSAGE)  # XdndFinished
    call("XCloseDisplay")

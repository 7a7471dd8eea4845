"""Compiles the standard library to bytecode, and signals the new archive."""

import importlib.util
import io
import marshal
import sys
import zipfile

# These need JavaScript, a module that is hidden, a terminal or the network.
DROPPED = (
    'pyodide/', '_pyodide/', 'site-packages', 'ctypes/', 'sqlite3/', 'wsgiref/', 'xmlrpc/', 'antigravity', 'webbrowser',
    'ftplib', 'imaplib', 'poplib', 'smtplib', 'mailbox', 'http/server', 'socketserver',
)
# These are seldom used and slow to compile. They stay as source, and a run that imports one pays for compiling it.
LEFT_AS_SOURCE = (
    'encodings/cp1', 'encodings/cp7', 'encodings/cp8', 'encodings/iso', 'encodings/mac', 'email/', 'http/',
    'multiprocessing/', 'xml/', 'urllib/request', 'logging/handlers', 'logging/config', 'importlib/metadata',
    '_pydatetime', '_pyio', 'tarfile', 'pickletools', 'optparse', 'pydoc', 'pstats', 'profile', 'trace.py',
    'plistlib', 'modulefinder', 'ssl', 'wave', 'compileall', '_sysconfigdata',
)
UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + b'\1\0\0\0' + bytes(8)

archive = io.BytesIO()
with zipfile.ZipFile('/lib.zip') as sources, zipfile.ZipFile(archive, 'w') as compiled:
    for name in sources.namelist():
        if not name.endswith('.py') or name.startswith(DROPPED):
            continue
        contents = sources.read(name)
        if not name.startswith(LEFT_AS_SOURCE):
            contents = UNCHECKED_HEADER + marshal.dumps(compile(contents, f'/lib.zip/{name}', 'exec'))
            name += 'c'
        compiled.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED, 3)
sys.petri_signal(archive.getvalue())

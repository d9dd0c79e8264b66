"""The hook that PyInstaller runs when a program imports `tickwire`."""

from tickwire._pyinstaller import hidden_imports

hiddenimports = hidden_imports()

#!/bin/sh
# Installed as systemctl and crictl: hands the command line to the stand-in, which runs in the test.
exec curl -s --fail-with-body --unix-socket /run/stand-ins.sock --data-binary "$*" "http://localhost/${0##*/}"

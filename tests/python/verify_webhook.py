"""Verifies the body on standard input with the Standard Webhooks library, and prints its type.

Usage: verify_webhook.py SECRET HEADERS_AS_JSON
"""

import json
import sys

from standardwebhooks import Webhook

secret, headers = sys.argv[1:]
message = Webhook(secret).verify(sys.stdin.buffer.read(), json.loads(headers))
print(message["type"])

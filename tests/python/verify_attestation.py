"""Verifies the DSSE envelope on standard input with securesystemslib, and prints its payload.

Usage: verify_attestation.py PUBLIC_KEY_IN_HEX PRIVATE_KEY_FILE
"""

import hashlib
import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

public, private_file = sys.argv[1:]
private = load_pem_private_key(Path(private_file).read_bytes(), password=None)
assert private.public_key().public_bytes_raw().hex() == public

key_id = hashlib.sha256(bytes.fromhex(public)).hexdigest()
envelope = Envelope.from_dict(json.load(sys.stdin))
envelope.verify([SSlibKey(key_id, "ed25519", "ed25519", {"public": public})], threshold=1)
print(envelope.payload.decode())

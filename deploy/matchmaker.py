"""An example matchmaker: allocates a server from the fleet, and signs a ticket for each player.

    TICKWIRE_TICKET_SECRET=... python deploy/matchmaker.py ada bob

It prints the invite and the tickets as JSON. A real one would first check who the players are, and
hand each one only their own ticket, over HTTPS. It uses the cluster that `kubectl` is set up for.
"""

import argparse
import json
import os
import subprocess
import sys

import tickwire as tw

KEY_ANNOTATION = "agones.dev/sdk-tickwire-key"


def kubectl_create(resource):
    command = ["kubectl", "create", "--filename=-", "--output=json"]
    done = subprocess.run(
        command, input=json.dumps(resource), stdout=subprocess.PIPE, text=True, timeout=30
    )
    done.check_returncode()
    return json.loads(done.stdout)


def allocate(fleet, create):
    """The invite of a server that was ready and is now ours."""
    request = {
        "apiVersion": "allocation.agones.dev/v1",
        "kind": "GameServerAllocation",
        "spec": {"selectors": [{"matchLabels": {"agones.dev/fleet": fleet}}]},
    }
    status = create(request)["status"]
    if status["state"] != "Allocated":
        raise LookupError(f"Fleet {fleet} gave no server ({status['state']}). Try again shortly.")
    key = status.get("metadata", {}).get("annotations", {}).get(KEY_ANNOTATION)
    if key is None:
        raise LookupError(
            f"{status['gameServerName']} has published no key. Check that it runs with --agones."
        )
    host = f"[{status['address']}]" if ":" in status["address"] else status["address"]
    return f"{host}:{status['ports'][0]['port']}#{key}"


def make_match(players, secret, fleet="tickwire", create=kubectl_create):
    for player in players:  # a bad secret or identity should fail before it costs a server
        tw.sign_ticket(secret, "localhost#" + "A" * 43, player)
    invite = allocate(fleet, create)
    tickets = {player: tw.sign_ticket(secret, invite, player) for player in players}
    return {"invite": invite, "tickets": tickets}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("players", nargs="+", metavar="identity")
    parser.add_argument("--fleet", default="tickwire")
    arguments = parser.parse_args()
    secret = os.environ.get("TICKWIRE_TICKET_SECRET")
    if not secret:
        parser.error("set TICKWIRE_TICKET_SECRET to the secret that the fleet has")
    try:
        print(json.dumps(make_match(arguments.players, secret, arguments.fleet), indent=2))
    except (LookupError, ValueError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"matchmaker: {error}")


if __name__ == "__main__":
    main()

import socket
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).with_name("on_a_mesh.py")


def run(*argument_lists):
    processes = [
        subprocess.Popen([sys.executable, SCRIPT, *arguments], stdout=subprocess.PIPE, text=True)
        for arguments in argument_lists
    ]
    try:
        outputs = [process.communicate(timeout=180)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0] * len(processes)
    return [output.splitlines()[-1] for output in outputs]


def test_virtual_devices_give_the_results_of_one():
    assert run([]) == ["3 devices, 1 failed"]


def test_two_processes_give_the_results_of_one():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    assert run([address, "0"], [address, "1"]) == ["4 devices, 1 failed"] * 2

"""A robot process for the tests. It prints when it may be in a row, and what it does there.

python weeding_robot.py FIELD ROBOT ADDRESS...
"""

import itertools
import json
import sys
import time
from queue import SimpleQueue

import grpc

from growtwin.v1.weeding_pb2 import ConnectRequest
from growtwin.v1.weeding_pb2_grpc import WeedingServiceStub
from growtwin.v1.weeding_robot_pb2 import ROW_OUTCOME_FINISHED, RobotReport

CELL_S = 0.15
field_id, robot_id, *addresses = sys.argv[1:]


def log(event, job, **more):
    entry = {"event": event, "robot": robot_id, "row": job.row, "fence": job.fence}
    print(json.dumps(entry | {"time": time.time()} | more), flush=True)


def step(job):
    report = RobotReport(field_id=field_id, robot_id=robot_id, fence=job.fence)
    expire_s = job.expire_time.ToMilliseconds() / 1000
    may_work = time.time() + CELL_S < expire_s
    if may_work:
        log("holds", job, until=expire_s, cells=list(job.cells))
    time.sleep(CELL_S)
    if may_work:
        for cell in job.cells[:1]:
            report.readings.add(row=job.row, cell=cell, weed_count=2, height_in=0.5, cleared=True)
            log("clears", job, cell=cell)
        if len(job.cells) <= 1:
            report.outcome = ROW_OUTCOME_FINISHED
            log("leaves", job)
    report.time.GetCurrentTime()
    return report


report = RobotReport(field_id=field_id, robot_id=robot_id)
report.time.GetCurrentTime()
for address in itertools.cycle(addresses):
    requests = SimpleQueue()
    requests.put(ConnectRequest(report=report))
    try:
        with grpc.insecure_channel(address) as channel:
            for response in WeedingServiceStub(channel).Connect(iter(requests.get, None)):
                if response.command.report_time == report.time:
                    report = step(response.command.assignment)
                    requests.put(ConnectRequest(report=report))
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.UNAVAILABLE:
            raise
    requests.put(None)
    time.sleep(0.3)

"""Saying why a message was refused."""

from google.protobuf.timestamp_pb2 import Timestamp

from growtwin.errors import InputError
from growtwin.service.refusals import LateError, UnknownError
from growtwin.v1 import metrics_pb2
from growtwin.v1.inbox_pb2 import Envelope

_MAX_PAYLOAD_BYTES = 500_000
_CAUSES = {
    UnknownError: metrics_pb2.CAUSE_UNKNOWN,
    LateError: metrics_pb2.CAUSE_LATE,
    InputError: metrics_pb2.CAUSE_INVALID,
    Exception: metrics_pb2.CAUSE_INTERNAL,
}


def dead_letter(
    service: str, envelope: Envelope, error: Exception, now_s: float
) -> metrics_pb2.DeadLetter:
    reason = str(error) if isinstance(error, InputError) else repr(error)
    return metrics_pb2.DeadLetter(
        service=service,
        topic=envelope.topic,
        partition=envelope.partition,
        offset=envelope.offset,
        payload=envelope.payload[:_MAX_PAYLOAD_BYTES],
        truncated=len(envelope.payload) > _MAX_PAYLOAD_BYTES,
        cause=next(cause for kind, cause in _CAUSES.items() if isinstance(error, kind)),
        # The reason may quote JSON that holds half a surrogate pair.
        reason=reason[:1000].encode(errors="backslashreplace").decode(),
        subject_id=envelope.subject_id,
        time=Timestamp(seconds=int(now_s)),
    )

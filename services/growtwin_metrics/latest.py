"""The newest message about each subject, kept in Kafka so that a restart blanks no dashboard."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from prometheus_client import Counter

from growtwin.service.settings import Settings
from growtwin.service.topics import M, Topic, checkpoint_topic
from growtwin.service.views import Tail

SNAPSHOTS = checkpoint_topic("metrics")
_DROPPED = Counter("growtwin_metrics_dropped", "Messages past GROWTWIN_METRICS_MAX_SUBJECTS.")


class Latest(Tail):
    """Holds a bounded number of subjects, and so bounds the label sets."""

    def __init__(self, topics: Collection[Topic], settings: Settings) -> None:
        super().__init__(SNAPSHOTS, settings, from_start=True)
        self._topics = {topic.subject: topic for topic in topics}
        self._messages: dict[Topic, dict[str, Any]] = defaultdict(dict)
        self._subjects: dict[str, set[str]] = defaultdict(set)  # By kind, as `key_field` names it.
        self._unsaved: dict[str, Any] = {}

    def of(self, topic: Topic[M]) -> dict[str, M]:
        return self._messages[topic]

    def knows(self, subject_id: str) -> bool:
        return any(subject_id in subjects for subjects in self._subjects.values())

    def keep(self, topic: Topic[M], message: M) -> None:
        if self._admit(topic, message):
            self._unsaved[f"{topic.subject}/{topic.key(message)}"] = message

    def take(self, partition: int, key: str, value: bytes | None) -> None:
        topic = self._topics.get(key.partition("/")[0])
        if topic and value and not self.ready.is_set():
            self._admit(topic, topic.message.FromString(value))

    async def save(self, producer: Any) -> None:
        sent = [
            await producer.send(self.name, message.SerializeToString(), key.encode())
            for key, message in self._unsaved.items()
        ]
        await asyncio.gather(*sent)
        self._unsaved.clear()

    def _admit(self, topic: Topic[M], message: M) -> bool:
        """A subject is held on all its topics or on none, or it would look silent."""
        subjects, key = self._subjects[topic.key_field], topic.key(message)
        if key not in subjects and len(subjects) >= self._settings.metrics_max_subjects:
            _DROPPED.inc()
            return False
        subjects.add(key)
        self._messages[topic][key] = message
        return True

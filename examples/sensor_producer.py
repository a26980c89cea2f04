"""A sensor box in outline: python examples/sensor_producer.py 127.0.0.1:9092 GREENHOUSE

It needs a Kafka client and JSON, and nothing of growtwin's.
"""

import json
import os
import random
import sys
import time
from datetime import UTC, datetime

from confluent_kafka import Producer

INTERVAL_S = 60

broker, greenhouse_id = sys.argv[1:]
topic = f"{os.environ.get('GROWTWIN_TOPIC_PREFIX') or 'growtwin'}.sensor-readings.v1"
producer = Producer({"bootstrap.servers": broker, "enable.idempotence": True})


def measure():
    """Read your instruments here. Leave out one that has failed: never send 0 for it."""
    return {"air_temp_c": random.gauss(20, 0.2), "air_rh_pct": random.gauss(80, 1.5)}


def delivered(error, message):
    print(f"lost: {error}" if error else f"sent {message.value().decode()}", flush=True)


while True:
    reading = {
        "greenhouse_id": greenhouse_id,
        "time": datetime.now(UTC).isoformat(),
        "climate": measure(),
    }
    # Any key will do. One for each greenhouse keeps its readings in order.
    producer.produce(topic, json.dumps(reading), greenhouse_id, on_delivery=delivered)
    producer.flush(10)  # What is not through by then stays queued for the next round.
    time.sleep(INTERVAL_S)

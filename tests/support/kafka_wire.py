"""Just enough of Kafka's protocol to fill and read topics without the program's own client."""

import io
import socket
import struct
import time

PRODUCE, FETCH, METADATA, CREATE_TOPICS, DELETE_RECORDS, CREATE_PARTITIONS = 0, 1, 3, 19, 21, 37
FIND_COORDINATOR, DELETE_TOPICS, INIT_PRODUCER, ADD_TO_TRANSACTION, END_TRANSACTION = (
    10,
    20,
    22,
    24,
    26,
)
NOT_READY = {3, 5, 6}  # The partition is unknown as yet, or has no leader.
TIMEOUT_MS = 30_000


def _crc_entry(value):
    for _ in range(8):
        value = (value >> 1) ^ (0x82F63B78 if value & 1 else 0)
    return value


CRC_TABLE = [_crc_entry(byte) for byte in range(256)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = CRC_TABLE[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    return crc ^ 0xFFFFFFFF


def varint(value):
    value = (value << 1) ^ (value >> 63)
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


def string(text):
    return struct.pack(">h", len(text)) + text.encode()


def one_partition(topic, partition):
    return struct.pack(">i", 1) + string(topic) + struct.pack(">ii", 1, partition)


def record_batch(values, producer=None):
    """With a `producer`, its id and epoch, the batch is the first of a transaction."""
    records = bytearray()
    for i, value in enumerate(values):
        content = varint(-1) if value is None else varint(len(value)) + value
        record = b"\0\0" + varint(i) + varint(-1) + content + b"\0"
        records += varint(len(record)) + record
    now_ms = int(time.time() * 1000)
    flags, sender = (16, (*producer, 0)) if producer else (0, (-1, -1, -1))
    body = struct.pack(">hiqqqhii", flags, len(values) - 1, now_ms, now_ms, *sender, len(values))
    body += records
    return struct.pack(">qiibI", 0, len(body) + 9, -1, 2, crc32c(body)) + body


class Reader(io.BytesIO):
    def get(self, form):
        return struct.unpack(">" + form, self.read(struct.calcsize(">" + form)))

    def skip_to_topic_result(self):
        self.read(self.get("ih")[1])

    def varint(self):
        value = shift = 0
        while (byte := self.read(1)[0]) > 127:
            value |= (byte & 127) << shift
            shift += 7
        value |= byte << shift
        return (value >> 1) ^ -(value & 1)

    def field(self):
        size = self.varint()
        return None if size < 0 else self.read(size)


class KafkaClient:
    def __init__(self, port):
        self.port = port

    def _ask(self, key, version, body):
        request = struct.pack(">hhi", key, version, 0) + string("tests") + body
        with socket.create_connection(("127.0.0.1", self.port), timeout=60) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            with connection.makefile("rb") as answer:
                size, _ = struct.unpack(">ii", answer.read(8))
                return Reader(answer.read(size - 4))

    def _ask_partition(self, key, version, body, throttle_first):
        """Repeats a request until the partition is ready; returns the rest of its answer."""
        for _ in range(600):
            answer = self._ask(key, version, body)
            answer.read(4 if throttle_first else 0)
            answer.skip_to_topic_result()
            error = answer.get("iih")[2]
            if error not in NOT_READY:
                break
            time.sleep(0.1)
        assert error == 0
        return answer

    def _administer(self, key, version, topic, details):
        body = (
            struct.pack(">i", 1) + string(topic) + details + struct.pack(">i?", TIMEOUT_MS, False)
        )
        answer = self._ask(key, version, body)
        answer.read(4)
        answer.skip_to_topic_result()
        assert answer.get("h") == (0,)

    def has_broker(self):
        try:
            return self._ask(METADATA, 1, struct.pack(">i", 0)).get("i") == (1,)
        except (OSError, struct.error):
            return False

    def create_topic(self, topic, partitions):
        self._administer(CREATE_TOPICS, 2, topic, struct.pack(">ihii", partitions, 1, 0, 0))
        for partition in range(partitions):
            self.read(topic, partition)

    def delete_topic(self, topic):
        body = struct.pack(">i", 1) + string(topic) + struct.pack(">i", TIMEOUT_MS)
        answer = self._ask(DELETE_TOPICS, 1, body)
        answer.read(4)
        answer.skip_to_topic_result()
        assert answer.get("h") == (0,)

    def open_transaction(self, topic, value):
        """Sends one message to the first partition; returns a function that commits or aborts."""
        name = string(topic)
        for _ in range(600):
            self._ask(FIND_COORDINATOR, 1, name + b"\1")
            answer = self._ask(INIT_PRODUCER, 0, name + struct.pack(">i", 300_000))
            error, *producer = answer.get("4xhqh")
            if error == 0:
                break
            time.sleep(0.1)
        owner = name + struct.pack(">qh", *producer)
        self._ask_partition(ADD_TO_TRANSACTION, 0, owner + one_partition(topic, 0), True)
        batch = record_batch([value.encode()], producer)
        body = name + struct.pack(">hi", -1, TIMEOUT_MS) + one_partition(topic, 0)
        self._ask_partition(PRODUCE, 3, body + struct.pack(">i", len(batch)) + batch, False)

        def end(commit):
            answer = self._ask(END_TRANSACTION, 0, owner + struct.pack(">?", commit))
            assert answer.get("4xh") == (0,)

        return end

    def grow_topic(self, topic, partitions):
        self._administer(CREATE_PARTITIONS, 0, topic, struct.pack(">ii", partitions, -1))

    def delete_before(self, topic, partition, offset):
        body = one_partition(topic, partition) + struct.pack(">qi", offset, TIMEOUT_MS)
        answer = self._ask(DELETE_RECORDS, 0, body)
        answer.read(4)
        answer.skip_to_topic_result()
        assert answer.get("iiqh")[2:] == (offset, 0)

    def send(self, topic, partition, values):
        """Values are text, bytes or None."""
        values = [value.encode() if isinstance(value, str) else value for value in values]
        for first in range(0, len(values), 5000):
            batch = record_batch(values[first : first + 5000])
            body = struct.pack(">hhi", -1, -1, TIMEOUT_MS) + one_partition(topic, partition)
            self._ask_partition(PRODUCE, 3, body + struct.pack(">i", len(batch)) + batch, False)

    def read(self, topic, partition):
        """All messages of a small partition, as pairs of key and value."""
        limit = 50 << 20
        body = struct.pack(">iiiib", -1, 0, 0, limit, 0) + one_partition(topic, partition)
        answer = self._ask_partition(FETCH, 4, body + struct.pack(">qi", 0, limit), True)
        end = answer.get("qqii")[0]
        messages = []
        while len(messages) < end:
            for _ in range(answer.get("57xi")[0]):
                record = Reader(answer.field())
                record.read(1), record.varint(), record.varint()
                messages.append((record.field(), record.field()))
        return messages

"""A real Kafka broker and a real MariaDB or MySQL server, on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from support.kafka_wire import KafkaClient
from support.maven import classpath
from support.program import unavailable

KAFKA = "org.apache.kafka:kafka_2.13:4.1.1"
PASSWORD = "s3cret-Pa55"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, timeout_s=300):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return value


class Server:
    """Subclasses set `command` and say when they `answer`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.port = free_port()
        self.log = self.folder / "server.log"
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def prepare(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)
        wait_for(lambda: self.process.poll() is not None or self.answer(), "a server to start")
        assert self.process.poll() is None, self.log.read_text()[-3000:]

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Kafka(Server):
    """One node in KRaft mode. A second port takes TLS, with the SASL user `taxi`."""

    def __init__(self, folder, java_options=("-Xmx384m", "-XX:TieredStopAtLevel=1")):
        super().__init__(folder)
        java = ["java", *java_options, "-XX:+UseSerialGC", "-cp", classpath(KAFKA)]
        self.secure_port = free_port()
        self.certificate = self.folder / "certificate.pem"
        self.client = KafkaClient(self.port)
        self.prepare(
            *[
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=127.0.0.1",
            ],
            *[
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                "key.pem",
                "-out",
                "certificate.pem",
            ],
        )
        key = self.folder / "key.pem"
        key.write_text(key.read_text() + self.certificate.read_text())
        (self.folder / "server.properties").write_text(self._settings())
        self.prepare(
            *java,
            *[
                "kafka.tools.StorageTool",
                "format",
                "-t",
                "Z2Vvc2hhcmQtdGVzdHMtMQ",
                "-c",
                "server.properties",
            ],
        )
        self.command = [*java, "kafka.Kafka", "server.properties"]

    def _settings(self):
        controller = f"127.0.0.1:{free_port()}"
        listeners = f"PLAINTEXT://127.0.0.1:{self.port},SASL_SSL://127.0.0.1:{self.secure_port}"
        login = "org.apache.kafka.common.security.plain.PlainLoginModule"
        return f"""
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@{controller}
            controller.listener.names=CONTROLLER
            listeners={listeners},CONTROLLER://{controller}
            advertised.listeners={listeners}
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
            sasl.enabled.mechanisms=PLAIN
            listener.name.sasl_ssl.plain.sasl.jaas.config={login} required user_taxi="{PASSWORD}";
            ssl.keystore.type=PEM
            ssl.keystore.location=key.pem
            log.dirs=data
            log.cleaner.enable=false
            auto.create.topics.enable=false
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=4000
        """

    def answer(self):
        return self.client.has_broker()

    def segment(self, topic):
        """The file that holds the first messages of the first partition."""
        return self.folder / f"data/{topic}-0/{0:020}.log"

    def url(self, topic):
        return f"kafka://127.0.0.1:{self.port}/{topic}"


class Database(Server):
    """MariaDB, or the MySQL server that GEOSHARD_TEST_MYSQLD names. Its user is `taxi`."""

    def __init__(self, folder):
        super().__init__(folder)
        mysqld = os.environ.get("GEOSHARD_TEST_MYSQLD")
        server = mysqld or shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin")
        if not server or not shutil.which("mariadb"):
            unavailable("MariaDB's server and client are not installed")
        settings = [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--user={getpass.getuser()}",
            "--skip-name-resolve",
            "--innodb-buffer-pool-size=16M",
        ]
        if mysqld:
            self.prepare(mysqld, *settings, "--initialize-insecure")
            settings.append("--mysqlx=off")
        else:
            self.prepare(
                "mariadb-install-db",
                *settings,
                *["--force", "--skip-test-db", "--auth-root-authentication-method=normal"],
            )
        # The socket's path is relative, as a whole one could be too long.
        self.command = [server, *settings, "--bind-address=127.0.0.1", f"--port={self.port}"]
        self.command.append("--socket=socket")

    def __enter__(self):
        super().__enter__()
        self.query(f"CREATE USER taxi@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")
        return self

    def _call(self, sql):
        client = [
            "mariadb",
            "--no-defaults",
            "--socket=data/socket",
            "--user=root",
            "--batch",
            "--raw",
            "-N",
        ]
        return subprocess.run(
            [*client, "--default-character-set=utf8mb4", "-e", sql],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )

    def answer(self):
        return self._call("SELECT 1").returncode == 0

    def query(self, sql):
        done = self._call(sql)
        assert done.returncode == 0, done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    def offers_tls(self):
        return self.query("SELECT @@ssl_cert IS NOT NULL") == [["1"]]

    def create(self, name, rights="ALL"):
        """A new database; returns its address."""
        self.query(f"CREATE DATABASE {name}; GRANT {rights} ON {name}.* TO taxi@'127.0.0.1'")
        return f"mysql://taxi@127.0.0.1:{self.port}/{name}"

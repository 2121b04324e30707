from tests.support.postgres import postgres  # noqa: F401
from tests.support.redis import redis_server  # noqa: F401

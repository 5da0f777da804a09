-- KEYS: one that picks the node, and is not touched.
return redis.call('TIME')

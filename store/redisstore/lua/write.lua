-- KEYS: stamp, entry, and the lease if one is held.
-- ARGV: the ticket's stamp and generation, the data or '', its milliseconds, and
-- whether to drop the entry if there is no data.
-- Returns 1 if the stamp is still the ticket's.
if KEYS[3] and redis.call('GET', KEYS[3]) == ARGV[1] then
  redis.call('DEL', KEYS[3])
end
if redis.call('GETRANGE', KEYS[1], 0, 7) ~= ARGV[1]:sub(1, 8) then
  return 0
end
if ARGV[2] ~= '' then
  redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3])
  if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[3]) then
    redis.call('PEXPIRE', KEYS[1], ARGV[3])
  end
elseif ARGV[4] == 'true' then
  redis.call('DEL', KEYS[2])
end
return 1

package sqlrun

import (
	"regexp"
	"strings"
)

// pure matches what may stand before "(" in a statement that writes nothing: an operator, a keyword,
// or one of the usual functions of PostgreSQL, MySQL and SQLite.
var pure = regexp.MustCompile(`^(\W|` + strings.Join(strings.Fields(`
	select distinct from join lateral on using where and or not in any all some exists between like ilike is case when then else by having
	limit offset union intersect except as materialized values row array over filter group rollup cube sets index key partition match against explain
	interval zone escape collate first next top operator tablesample system bernoulli
	count sum avg min max total every bool_and bool_or bit_and bit_or std\w* var_pop var_samp variance mode grouping percent\w* \w+_agg group_concat any_value
	row_number rank dense_rank ntile lag lead first_value last_value nth_value cume_dist
	cast convert coalesce nullif ifnull isnull if iif greatest least typeof pg_typeof
	abs ceil ceiling floor round trunc truncate mod div power pow sqrt exp ln log\d* sign rand random pi radians degrees a?sin a?cos a?tan2? width_bucket
	lower upper lcase ucase initcap length \w+_length concat concat_ws substr substring substring_index left right trim [blr]trim [lr]pad replace reverse repeat
	position strpos instr locate split_part starts_with translate overlay format printf field find_in_set ascii chr char unicode unaccent similarity quote\w*
	hex unhex encode decode md5 sha\d* crc32 uuid gen_random_uuid uuid_to_bin bin_to_uuid inet6?_(aton|ntoa) host
	now current_\w+ clock_timestamp utc_\w+ curdate curtime sysdate date time datetime timestamp timezone date_\w+ datediff timestampdiff timestampadd timediff
	extract age year quarter month week yearweek weekday day dayof\w+ hour minute second last_day adddate subdate convert_tz str_to_date strftime julianday unixepoch
	unix_timestamp from_unixtime make_(date|time|timestamp|timestamptz|interval) to_(char|date|number|timestamp|days|jsonb?|base64|hex) \w*to_tsquery to_tsvector ts_\w+
	jsonb?(_\w+)? row_to_json array_\w+ string_to_array cardinality unnest generate_series generate_subscripts regexp_\w+ st_\w+ point
	version database schema user found_rows last_insert_id last_insert_rowid changes sleep pg_sleep
`), "|") + `)$`)

func isPure(name string) bool { return pure.MatchString(strings.ToLower(name)) }

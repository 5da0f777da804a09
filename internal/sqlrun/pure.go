package sqlrun

import (
	"slices"
	"strings"
)

// pureNames are keywords, and the usual functions of PostgreSQL, MySQL and SQLite that write nothing.
var pureNames = slices.Sorted(strings.FieldsSeq(`
	select distinct from join lateral on using where and or not in any all some exists between like ilike is case when then else by having
	limit offset union intersect except as materialized values row array over filter group rollup cube sets index key partition match against explain
	interval zone escape collate first next top operator tablesample system bernoulli
	count sum avg min max total every bool_and bool_or bit_and bit_or stddev stddev_pop stddev_samp var_pop var_samp variance mode grouping percent_rank string_agg group_concat any_value
	row_number rank dense_rank ntile lag lead first_value last_value nth_value cume_dist
	cast convert coalesce nullif ifnull isnull if iif greatest least typeof pg_typeof
	abs ceil ceiling floor round trunc truncate mod div power pow sqrt exp ln log log2 log10 sign rand random pi radians degrees sin asin cos acos tan atan atan2 width_bucket
	lower upper lcase ucase initcap length char_length character_length octet_length concat concat_ws substr substring substring_index left right trim btrim ltrim rtrim lpad rpad replace reverse repeat
	position strpos instr locate split_part starts_with translate overlay format printf field find_in_set ascii chr char unicode unaccent similarity quote
	hex unhex encode decode md5 sha1 sha2 sha256 crc32 uuid gen_random_uuid uuid_to_bin bin_to_uuid inet_aton inet_ntoa host
	now clock_timestamp curdate curtime sysdate date time datetime timestamp timezone datediff timestampdiff timestampadd timediff
	extract age year quarter month week yearweek weekday day dayofweek dayofmonth dayofyear hour minute second last_day adddate subdate convert_tz str_to_date strftime julianday unixepoch
	unix_timestamp from_unixtime make_date make_interval to_char to_date to_number to_timestamp to_days to_json to_jsonb to_tsquery plainto_tsquery websearch_to_tsquery to_tsvector
	json jsonb row_to_json string_to_array cardinality unnest generate_series generate_subscripts point
	version database schema user found_rows last_insert_id last_insert_rowid changes sleep pg_sleep
`))

var purePrefixes = [...]string{"array_", "current_", "date_", "json_", "jsonb_", "percentile_", "regexp_", "st_", "ts_", "utc_"}

// isPure reports whether a word may stand before "(" in a statement that writes nothing.
func isPure(word string) bool {
	if !inName(word[0]) { // an operator
		return true
	}
	word = strings.ToLower(word)
	_, known := slices.BinarySearch(pureNames, word)
	return known || slices.ContainsFunc(purePrefixes[:], func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

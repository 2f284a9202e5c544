{#- The rows of one table in which a column passes a comparison. -#}
{%- set comparisons = ["=", "!=", "<", "<=", ">", ">=", "in", "not in"] -%}
{%- set comparison = filter_operator | default(">") | lower -%}
{%- if comparison not in comparisons -%}
{{ fail("filter_operator must be one of " ~ comparisons | join(", ")) }}
{%- endif -%}
{%- if (comparison in ["in", "not in"]) != (filter_value is sequence and filter_value is not string) or filter_value is none -%}
{{ filter_value }}{{ fail("filter_value must be a list for in and not in, and otherwise one value") }}
{%- endif -%}
SELECT *
FROM {{ ref(input_table, flow=input_flow | default(none)) }} AS t
WHERE t.{{ filter_column | sql_identifier }} {{ comparison | upper }} {{ filter_value | sql_value }}
{%- if order_by is defined %}
ORDER BY t.{{ order_by | sql_identifier }}
{%- endif %}
{%- if row_limit is defined and row_limit is not none %}
LIMIT {{ row_limit | sql_value }}
{%- endif %}

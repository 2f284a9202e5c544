{#- SQLite takes any number to be less than text, and would flag nothing. -#}
{%- if percent_threshold | default(0) is not number -%}
{{ fail("percent_threshold must be a number without quotes, such as 0.01 for 1%") }}
{%- endif -%}
SELECT *
FROM {{ ref("diff") }}
WHERE diff_score > {{ percent_threshold | default(0) | sql_value }}

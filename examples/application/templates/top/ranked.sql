SELECT t.*, RANK() OVER (ORDER BY t.{{ by | sql_identifier }} DESC) AS place
FROM {{ ref(table) }} AS t
{%- if where %}
WHERE {{ where }}
{%- endif %}

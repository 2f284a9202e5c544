{#- One of the two tables, given by name or as a mapping. -#}
{%- macro side(table, condition) -%}
SELECT *
FROM {{ ref(table.name, flow=table.get("flow")) if table is mapping else ref(table) }}
{%- if condition %}
WHERE {{ condition }}
{%- endif %}
{%- endmacro -%}

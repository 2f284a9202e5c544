{%- from "_side.sql" import side -%}
{{ side(a, where | default(none)) }}

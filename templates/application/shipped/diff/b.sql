{%- from "_side.sql" import side -%}
{{ side(b, where | default(none)) }}

SELECT *
FROM {{ ref("diff") }}
WHERE diff_score > {{ percent_threshold | default(0) | sql_value }}

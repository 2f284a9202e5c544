SELECT * FROM {{ ref("ranked") }} WHERE place <= {{ count | default(10) | int }}

echo {{ tomorrow_ds }} {% include "part.sh" %}

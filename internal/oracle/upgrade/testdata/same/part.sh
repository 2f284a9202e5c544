{{ next_ds }} {% include "last.sh" %}

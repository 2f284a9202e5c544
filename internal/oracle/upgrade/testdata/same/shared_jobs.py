def load(**context):
    return [str(context["next_ds"]), day_of(context["dag_run"])]


def stamp(execution_date):
    return execution_date.isoformat()


def day_of(run):
    return run.execution_date.isoformat()


def until(c):
    return str(c["tomorrow_ds"])


def announce(context):
    context["ti"].xcom_push("announced", f"{context['execution_date']:%F}")

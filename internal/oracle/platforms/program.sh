#!/bin/sh
# Stands in for az, hadoop and the like: records its words, fails on FAIL, and has its
# task killed on KILL.
name=${0##*/}
printf '%s\0' "$#" "$name" "$JAVA_TOOL_OPTIONS" "$@" >>"$RECORDS/$AIRFLOW_CTX_DAG_ID.$AIRFLOW_CTX_TASK_ID.calls"
for word; do
  [ "$word $name" = "FAIL az" ] && exit 1
  [ "$word" = FAIL ] && exit 99 # which BashOperator takes for a skip unless told otherwise
  if [ "$word" = KILL ]; then
    # This is more than a pipe holds, and no whole line. So the signal finds the task
    # reading, and neither starting the program nor holding the lock of its log.
    printf '%200000s' ''
    kill -TERM "$TASK_PID"
    echo # Python sees a signal that falls between two reads only at the end of the line
    exec sleep 30
  fi
done
case "$name $1 $2" in
"az hdinsight show") [ -e "$RECORDS/cluster-$4" ] && echo Succeeded || exit 3 ;;
"az hdinsight create") touch "$RECORDS/cluster-$4" ;;
"hadoop fs -get") cp "$0" "$4" ;;
esac

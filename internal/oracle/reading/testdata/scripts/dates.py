from datetime import date, datetime, timedelta

from check import show

start, end = date(2024, 2, 27), date(2024, 3, 2)
show([str(start + timedelta(days=n)) for n in range((end - start).days)])
day = start
while day <= end:
    show(day.strftime("%Y%m%d %j"), day.weekday(), f"{day:%y-%m}")
    day += 2 * timedelta(1)
at = datetime(2023, 12, 31, 23, 30) + timedelta(minutes=45)
show(at.isoformat(), str(at.date()), at.year, at.hour, at == datetime(2024, 1, 1, 0, 15), at > at - timedelta(weeks=1))
back = timedelta(hours=-1)
show(back.days, back.seconds, back.total_seconds(), bool(back), timedelta(days=1) == timedelta(hours=24))

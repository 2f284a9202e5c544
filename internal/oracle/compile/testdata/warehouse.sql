CREATE TABLE archive (who TEXT, pages INTEGER);
INSERT INTO archive VALUES ('Ann', 6);

CREATE TABLE old ("order" INTEGER, amount REAL, "it's" TEXT);
INSERT INTO old VALUES (1, 10, 'a'), (2, 10, 'a'), (3, NULL, 'a'), (4, 10, 'a'), (4, 10, 'a'), (5, 3, 'a'), (6, 0, NULL), (NULL, 1, 'a'), (99, 1, 'a');
CREATE TABLE new ("it's" TEXT, AMOUNT REAL, "order" INTEGER);
INSERT INTO new VALUES ('a', 10.25, 1), ('b', 10, 2), ('a', 10, 3), ('a', 10, 4), ('a', -3, 5), (NULL, 0, 6), ('a', 1, NULL);

CREATE TABLE log (run_id TEXT, note TEXT, "order" INTEGER);
INSERT INTO log (note) VALUES ('kept');

CREATE TABLE web_orders (region TEXT, status TEXT, amount INTEGER);
INSERT INTO web_orders VALUES
  ('north', 'paid', 100), ('north', 'paid', 1), ('south', 'paid', 200), ('south', 'refunded', 75), ('east', 'paid', 1000);

CREATE TABLE store_orders (region TEXT, status TEXT, amount INTEGER);
INSERT INTO store_orders VALUES
  ('north', 'paid', 50), ('south', 'paid', 100), ('west', 'paid', 40);

CREATE TABLE ledger (region TEXT, amount INTEGER, booked_by TEXT);
INSERT INTO ledger VALUES
  ('north', 150, 'import'), ('south', 200, 'import'), ('east', 1001, 'manual'), ('islands', 30, 'manual');

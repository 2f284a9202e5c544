component:
  application:
    application_id: simple
    config:
      template_path: templates/top
      parameters:
        table: orders
        by: amount
        count: 3

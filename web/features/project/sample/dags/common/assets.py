from airflow.datasets import Dataset

ORDERS = Dataset("s3://warehouse/orders")
CUSTOMERS = Dataset("s3://warehouse/customers")
FEATURES = Dataset("s3://warehouse/features")

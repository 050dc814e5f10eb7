from tests.needs import need_package

need_package("playwright")
